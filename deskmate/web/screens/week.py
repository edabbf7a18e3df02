"""The screen Week."""

from fastapi import APIRouter

router = APIRouter()
