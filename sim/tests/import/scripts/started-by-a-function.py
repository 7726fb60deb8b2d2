import asyncio
import sys


async def work(name):
    try:
        await asyncio.sleep(0.02)
        print(name, "worked")
        return 3
    finally:
        print("cleaned up")


def run(name, loud=True):
    def shout(text):
        return text + name

    try:
        result = asyncio.run(work(name))
    except KeyboardInterrupt:
        return 1
    if loud:
        print(shout("result of "), result)
        return 0
    return 2


def main():
    status = run("job")
    print("status", status)
    return status


print("starting")
if __name__ == "__main__":
    sys.exit(main())
