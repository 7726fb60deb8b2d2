import threading

items = ["apple", "pear"]
sold = 0


def take(item):
    global sold
    sold += 1
    items.remove(item)


def restock():
    threading.Thread(target=items.append, args=("plum",)).start()
