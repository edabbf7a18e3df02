"""The screen Setup."""

from fastapi import APIRouter

router = APIRouter()
