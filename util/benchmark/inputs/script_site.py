"""Serves pages that a script fills, and a file of any size, on loopback in a process of its own."""

import asyncio

from aiohttp import web

CARDS_PER_PAGE = 50
_PAGE = '<!doctype html><title>Shop</title><main></main><script src="/app.js"></script>'
_SCRIPT = """fetch("/api" + location.pathname).then(answer => answer.json()).then(products => {
  document.querySelector("main").innerHTML = products.map(
    ({name, price}) => `<article><h2>${name}</h2><p class="price">${price}</p></article>`).join("");
});"""


async def _answer(request: web.Request) -> web.StreamResponse:
    match request.path.split("/")[1:]:
        case ["page", _]:
            return web.Response(text=_PAGE, content_type="text/html")
        case ["app.js"]:
            headers = {"Cache-Control": "max-age=3600"}
            return web.Response(text=_SCRIPT, content_type="text/javascript", headers=headers)
        case ["api", "page", page]:
            return web.json_response(
                [{"name": f"Lamp {page}-{n}", "price": n} for n in range(CARDS_PER_PAGE)]
            )
        case ["link", megabytes]:
            return web.Response(text=f'<a href="/file/{megabytes}">file</a>', content_type="text/html")
        case ["file", megabytes]:
            response = web.StreamResponse(headers={"Content-Type": "application/zip"})
            await response.prepare(request)
            for number in range(int(megabytes)):
                await response.write(b"%07d\n" % number * 125_000)
            return response
    raise web.HTTPNotFound


async def _serve() -> None:
    runner = web.ServerRunner(web.Server(_answer))  # type: ignore[arg-type]
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve())
