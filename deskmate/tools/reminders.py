"""The tool that says when the user is reminded."""

from deskmate.desk import current_desk, tool
from deskmate.desk.exposure import addresses_in
from deskmate.reminders.asking import add_rule, if_off, remove_rules, show_rules
from deskmate.toolkit import Effect


@tool(Effect.CHANGES)
def remind_me(when: str = "", about: str = "", remove: list[str] | None = None) -> str:
    """Set a reminder on the user's phone or desktop. With no arguments, list them.

    Args:
        when: In English: "Friday at 9", "2 hours before", or exactly YYYY-MM-DD HH:MM.
            Or "quiet hours 10pm to 7am", "morning 7am", "evening off".
        about: A task, or what to say: "call mum". Leave it out for every deadline.
        remove: Ids of reminders: ["2"].

    Returns:
        Whether it will come. Tell the user if not.
    """
    desk = current_desk()
    desk.allow_out(addresses_in(f"{when} {about}"), "Put this link in a reminder?")
    told = []
    if when or (about and not remove):
        told.append(add_rule(desk, when, about))
    if remove:
        told.append(remove_rules(desk, remove))
    return "\n".join(told) or show_rules(desk) + desk.remark(if_off(desk))
