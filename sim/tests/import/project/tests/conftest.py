import pytest, pytest_asyncio
from shop.pool import Pool

pytest_plugins = ["shop.fixtures"]

def pytest_generate_tests(metafunc):
    if "colour" in metafunc.fixturenames:
        metafunc.parametrize("colour", ["red", "blue"])

@pytest_asyncio.fixture
async def pool():
    pool = Pool()
    print("made")
    yield pool
    await pool.close()
    print("closed")

@pytest.fixture(params=[1, 2])
def size(request):
    return request.param

@pytest.fixture(autouse=True)
def tidy():
    yield
    print("tidy")
