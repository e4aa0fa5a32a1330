from support.fixtures import in_an_empty_folder  # noqa: F401
