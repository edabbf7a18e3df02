"""The screen Courses."""

from fastapi import APIRouter

router = APIRouter()
