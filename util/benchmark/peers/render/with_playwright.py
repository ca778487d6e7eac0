"""Four tabs of one context, each reused, which wait only for the records that they know will come."""

import asyncio
import json
import shutil
import sys

from playwright.async_api import async_playwright

READ = """cards => cards.map(card => ({
  name: card.querySelector("h2").innerText, price: +card.querySelector(".price").innerText}))"""


async def read_pages(context, urls, out):
    page = await context.new_page()
    for url in urls:
        await page.goto(url)
        await page.wait_for_selector("article")
        out.writelines(json.dumps(card) + "\n" for card in await page.eval_on_selector_all("article", READ))


async def main(out):
    urls = iter(sys.argv[1:])
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = await browser.new_context()
        await asyncio.gather(*(read_pages(context, urls, out) for _ in range(4)))
        await browser.close()


with open("out.jsonl", "w") as file:
    asyncio.run(main(file))
