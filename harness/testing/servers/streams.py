"""An ASGI app that does nothing about shutdowns, so that each server's own way shows."""
import asyncio
import itertools


async def app(scope, receive, send):
    if scope["type"] == "websocket":
        await receive()
        await send({"type": "websocket.accept"})
        while (await receive())["type"] != "websocket.disconnect":
            pass
    elif scope["type"] == "http":
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
        events = asyncio.ensure_future(send_events(send, 24 if scope["path"] == "/finite" else None))
        gone = asyncio.ensure_future(until_gone(receive))
        await asyncio.wait([events, gone], return_when=asyncio.FIRST_COMPLETED)
        events.cancel()
        gone.cancel()


async def send_events(send, count):
    for _ in itertools.islice(itertools.count(), count):
        await send({"type": "http.response.body", "body": b"data: tick\n\n", "more_body": True})
        await asyncio.sleep(0.5)
    await send({"type": "http.response.body", "body": b"data: done\n\n"})


async def until_gone(receive):
    while (await receive())["type"] != "http.disconnect":
        pass
