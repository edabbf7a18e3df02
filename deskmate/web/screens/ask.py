"""The screen Ask."""

from fastapi import APIRouter

router = APIRouter()
