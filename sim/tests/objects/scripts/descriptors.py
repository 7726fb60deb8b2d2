"""Descriptors."""

import asyncio


class Checked:
    def __set_name__(self, owner, name):
        self.name = "_" + name

    def __get__(self, instance, owner):
        return self if instance is None else getattr(instance, self.name)

    def __set__(self, instance, value):
        setattr(instance, self.name, max(value, 0))

    def __delete__(self, instance):
        print("deleting", self.name)


class Lazy:
    def __get__(self, instance, owner):
        return owner.__name__


class Job:
    size = Checked()
    kind = Lazy()


async def main():
    job = Job()
    job.size = -4
    print(job.size, job.kind, isinstance(Job.size, Checked), isinstance(Job.kind, str))
    job.kind = "own"
    del job.size
    print(job.kind)


asyncio.run(main())
