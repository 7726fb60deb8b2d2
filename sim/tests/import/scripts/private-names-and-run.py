import asyncio


class App:
    def __init__(self):
        self.__name = "app"

    async def __serve(self):
        print(self.__name, self.__serve.__name__)

    def start(self):
        asyncio.run(self.__serve())


App().start()
