import pytest


@pytest.fixture(scope="session")
def town(suburb):
    """Float64 metres, to the centimetre as a survey has them."""
    return suburb[0].local_points[::3].astype(float).round(2)
