# Threads go on while the main one is blocked, before the loop starts, and after it has closed.
import asyncio
import concurrent.futures
import threading
import time

def work(name, seconds):
    time.sleep(seconds)
    print(name)
    return name

async def main():
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        running = pool.submit(work, "running", 0.2)
        print("cancelled:", pool.submit(work, "waiting", 0.2).cancel())
    print(running.result())
    asyncio.get_running_loop().run_in_executor(None, work, "abandoned", 0.4).cancel()

threading.Thread(target=work, args=("early", 0.2)).start()
threading.Thread(target=work, args=("during", 0.8)).start()
threading.Thread(target=work, args=("at exit", 1.5)).start()
time.sleep(0.4)
print("slept")
asyncio.run(main())
print("closed")
