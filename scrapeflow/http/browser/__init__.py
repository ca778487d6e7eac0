"""Runs pages in Chromium. The browser has no network: the client fetches for it."""
