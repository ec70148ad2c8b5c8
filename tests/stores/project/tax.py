def rate(country):
    """Look up the sales tax of a country."""
    return 0.2 if country == "UK" else 0.0


def total(prices):
    """Sum the prices, and add tax."""
    return sum(prices) * (1 + rate("UK"))
