"""Step 1: a tool is a plain function. There is no model in this file.

Predict: the second call asks for 600 hours. Does the program stop? How many tasks are stored at the end?
"""

tasks = []  # In the five steps, this list and the limit of 500 stand in for the task server.


def add_study_task(title: str, hours: float) -> str:
    if hours > 500:
        return "Error: A task can take 500 hours at most. Nothing was stored."
    tasks.append({"title": title, "hours": hours})
    return f"Added {title}, {hours:g} h."


print("First call: ", add_study_task("Biology homework", 3))
print("Second call:", add_study_task("Thesis", 600))
print("Stored:", tasks)
