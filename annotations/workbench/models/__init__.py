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
from annotations.workbench.models.work import Assignment, Item, QualityReport, Sample, State, Step, Text, Verdict

__all__ = [
    "Assignment",
    "Edition",
    "Gold",
    "Invitation",
    "Item",
    "Member",
    "Order",
    "Project",
    "QualityReport",
    "Role",
    "Sample",
    "Standing",
    "State",
    "Step",
    "Task",
    "Text",
    "Verdict",
]
