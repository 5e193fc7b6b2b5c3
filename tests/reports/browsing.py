"""What the tests of pages do with a tab."""

HOSTILE = "<img src=x onerror=alert(1)> | `a` **b** [c](d) @someone #1 </script></title></svg>\"' {{ x }}"


def copied(tab, box):
    """Presses the box's button from the keyboard, and reads the clipboard."""
    box.locator("button").press("Enter")
    box.get_by_text("Copied").wait_for()
    return tab.evaluate("navigator.clipboard.readText()")


def tab_to(tab, selector, most_presses=80):
    """Presses Tab until such an element has the focus, which must show at every stop."""
    for _ in range(most_presses):
        tab.keyboard.press("Tab")
        assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


def answers_in(card):
    return dict(zip(card.locator("dt").all_text_contents(), card.locator("dd").all_inner_texts(), strict=True))
