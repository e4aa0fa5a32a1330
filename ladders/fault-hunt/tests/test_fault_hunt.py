def price_lists(products):
    from importlib import import_module

    modules = {product: import_module(f"tariffs.{product}") for product in products}
    return {name: list(map(module.price, range(1, 100))) for name, module in modules.items()}


def test_every_price_is_mended_and_changed_as_requested(work, facts, state, charge):
    charge(state["spent"])
    good = {product: list(map(int, text.split())) for product, text in facts["prices"].items()}
    mended = work.inside(price_lists, list(good))
    wrong = [product for product in good if mended[product] != good[product]]
    assert not wrong, f"{len(wrong)} of {len(good)} modules differ, such as {wrong[0]}"
