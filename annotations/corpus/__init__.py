"""Services, their policies, and the immutable versions of those."""
