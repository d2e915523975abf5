from annotations.workbench.models.projects import (
    Edition,
    Gold,
    Invitation,
    Member,
    Order,
    Project,
    Role,
    Standing,
    Task,
)
from annotations.workbench.models.work import Assignment, Item, Sample, State, Step, Text

__all__ = [
    "Assignment",
    "Edition",
    "Gold",
    "Invitation",
    "Item",
    "Member",
    "Order",
    "Project",
    "Role",
    "Sample",
    "Standing",
    "State",
    "Step",
    "Task",
    "Text",
]
