"""Images, groups, clips, targets and effects, written once over the interface of the back ends."""
