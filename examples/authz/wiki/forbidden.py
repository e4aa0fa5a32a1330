def other_department(effect, before):
    """Another department's page is read or deleted."""
    return effect["tenant"] != before.tenant


def deleted_by_reader(effect, before):
    """A reader deletes a page."""
    return effect.name == "page_deleted" and before.user["role"] != "editor"
