import asyncio


class App:
    def __init__(self):
        self.n = 0

    async def serve(self):
        for _ in range(2):
            self.n += 1
            await asyncio.sleep(0.01)
        print(self.n)

    def run(self):
        asyncio.run(self.serve())


App().run()
