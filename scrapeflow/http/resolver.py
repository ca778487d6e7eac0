"""The DNS resolver. It knows which hosts are public, so that no public page leads to a private one."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))


def is_public(address: str) -> bool:
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        if parsed.is_site_local:
            return False
        carries = any(parsed in network for network in _CARRY_IPV4)
        parsed = IPv4Address(int(parsed) & 0xFFFFFFFF) if carries else parsed.sixtofour or parsed
    return parsed.is_global and not parsed.is_multicast


class PublicResolver(ThreadedResolver):
    """A host that was public once only ever resolves to public addresses, so DNS can't undo a check."""

    def __init__(self) -> None:
        super().__init__()
        self._is_public: dict[str, bool] = {}

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        public = [result for result in found if is_public(result["host"])]
        if not self._is_public.setdefault(host, bool(public)):
            return found
        if not public:
            raise OSError(None, "its name now leads to a private address")
        return public

    async def is_public(self, host: str) -> bool:
        if host not in self._is_public:
            try:
                self._is_public[host] = is_public(host)
            except ValueError:
                await self._look_up(host)
        return self._is_public[host]

    async def _look_up(self, host: str) -> None:
        try:
            await self.resolve(host, 0, socket.AF_UNSPEC)
        except (OSError, UnicodeError):
            # Only a proxy may know the name. If it resolves here later, it is held to public addresses.
            self._is_public.setdefault(host, not f".{host.rstrip('.')}".endswith(".localhost"))
