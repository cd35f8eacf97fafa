"""Which partition a host belongs to. A worker holds whole partitions, and so whole hosts."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

import ada_url
from xxhash import xxh3_64_intdigest

from lagotto.cluster.database import Database
from lagotto.core.errors import UsageError
from lagotto.core.settings import Settings
from lagotto.core.urls import domain_of, hostname_of
from lagotto.net.dns import Resolver, system_resolver
from lagotto.policy.addresses import literal_address

PARTITIONS = 256
"""For the hosts that no rule names, and as many again for each region."""
_LOOKUPS = 32


class Partitioner:
    """A stable hash of the domain or the address, within the region that a rule gives."""

    def __init__(self, settings: Settings, resolver: Resolver = system_resolver) -> None:
        self._by_ip, self._resolver = settings.partition_by == "ip", resolver
        self._suffixes: list[tuple[str, str]] = []
        self._networks: list[tuple[IPv4Network | IPv6Network, str]] = []
        for rule in settings.region:
            self._add_rule(*rule.split("=", 1))
        self.regions = sorted({region for _, region in (*self._suffixes, *self._networks)})
        self._resolves = not settings.proxy and (self._by_ip or bool(self._networks))
        self._placed: dict[str, int] = {}
        self._fixed = lru_cache(maxsize=65536)(self._without_dns)

    def _add_rule(self, rule: str, region: str) -> None:
        if rule.startswith(".") and (suffix := ada_url.idna.encode(rule[1:]).decode()):
            self._suffixes.append((f".{suffix}", region))
            return
        try:
            self._networks.append((ip_network(rule, strict=False), region))
        except ValueError:
            raise UsageError(
                f"--region: {rule!r} is neither a suffix such as .de nor a network such as "
                "192.0.2.0/24.",
                "region",
            ) from None

    def layout(self) -> list[str]:
        """The region of each partition. An empty one means anywhere."""
        return [region for region in ("", *self.regions) for _ in range(PARTITIONS)]

    def region_of(self, partition: int) -> str:
        return ("", *self.regions)[partition // PARTITIONS]

    def known(self, host: str) -> int | None:
        """A host's partition, or None if that takes a lookup which has not been made here."""
        partition = self._fixed(host)
        return self._placed.get(hostname_of(host)) if partition is None else partition

    def note(self, host: str, partition: int) -> None:
        if self._fixed(host) is None:
            self._placed[hostname_of(host)] = partition

    def recall(self, db: Database, partitions: Collection[int]) -> None:
        """Learn which hosts have been placed in these partitions."""
        query = "SELECT hostname, partition FROM places WHERE partition = ANY(%s)"
        self._placed.update(db.query(query, list(partitions)))

    def place(self, db: Database, hosts: Iterable[str]) -> None:
        """Make these hosts `known`, looking up those that nobody has placed yet."""
        if not (names := sorted({hostname_of(host) for host in hosts if self.known(host) is None})):
            return
        read = "SELECT hostname, partition FROM places WHERE hostname = ANY(%s)"
        self._placed.update(db.query(read, names))
        if new := [name for name in names if name not in self._placed]:
            with ThreadPoolExecutor(_LOOKUPS) as threads:
                partitions = list(threads.map(self._look_up, new))
            write = """INSERT INTO places SELECT * FROM unnest(%s::text[], %s::integer[])
                       ON CONFLICT DO NOTHING"""
            db.query(write, new, partitions)
            self._placed.update(db.query(read, new))

    def _without_dns(self, host: str) -> int | None:
        name = hostname_of(host)
        address = literal_address(name)
        if self._resolves and name and not address and (self._by_ip or not self._country(name)):
            return None
        return self._partition(name, address)

    def _look_up(self, name: str) -> int:
        try:
            return self._partition(name, min(self._resolver(name), default=None))
        except (OSError, UnicodeError):
            return self._partition(name, None)

    def _country(self, name: str) -> str:
        dotted = f".{name.rstrip('.')}"
        return next((region for suffix, region in self._suffixes if dotted.endswith(suffix)), "")

    def _partition(self, name: str, address: str | None) -> int:
        region = self._country(name)
        if address and not region:
            region = next((r for net, r in self._networks if ip_address(address) in net), "")
        key = address if address and self._by_ip else domain_of(name)
        first = (self.regions.index(region) + 1) * PARTITIONS if region else 0
        return first + xxh3_64_intdigest(key.encode()) % PARTITIONS
