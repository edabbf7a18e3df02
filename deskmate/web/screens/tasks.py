"""The screen Tasks."""

from fastapi import APIRouter

router = APIRouter()
