"""The map of the system that the owner approves: blocks of files, and the receipts that prove things about them."""
