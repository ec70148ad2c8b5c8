"""Python and JavaScript, lowered to the few operations that matter to the flow of values and locks."""

LANGUAGES = ()  # The registry asks each package. This one adds none.
