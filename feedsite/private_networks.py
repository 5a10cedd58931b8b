"""Reads FEEDSITE_PRIVATE_NETWORKS: the ranges, besides public ones, that `core.http` may reach."""

import sys
from ipaddress import IPv4Network, IPv6Network, ip_network


def private_networks(typed: str) -> list[IPv4Network | IPv6Network]:
    return [_network(part.strip()) for part in typed.split(",") if part.strip()]


def _network(typed: str) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(typed)
    except ValueError as error:
        sys.exit(
            "FEEDSITE_PRIVATE_NETWORKS must be ranges with commas between, such as"
            f" 10.1.0.0/16,fd00::/8, but {error}."
        )
    if isinstance(network, IPv6Network) and network.network_address.ipv4_mapped:
        sys.exit(f"FEEDSITE_PRIVATE_NETWORKS: write {typed} as an IPv4 range.")
    return network
