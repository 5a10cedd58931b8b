"""Real Valkey servers: one alone, or a Cluster."""

import os
import subprocess
from contextlib import suppress

import redis
from redis.crc import key_slot

from feedsite.launcher.programs import program
from tests.real_site import eventually

IN_A_CLUSTER = """
cluster-enabled yes
cluster-port {bus}
cluster-node-timeout 3000
cluster-require-full-coverage no
cluster-allow-replica-migration no
cluster-replica-validity-factor 0
repl-diskless-sync-delay 0
maxmemory 256mb
maxmemory-policy allkeys-lru
"""


class Valkey:
    def __init__(self, servers, *, in_cluster=False):
        self.port, self.password = servers.port(), servers.password
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"redis://:{self.password}@{self.address}"
        folder = servers.folder / f"valkey-{self.port}"
        folder.mkdir(mode=0o700)
        (folder / "conf").write_text(
            f'bind 127.0.0.1\nport {self.port}\ndir {folder}\nsave ""\n'
            f"requirepass {self.password}\nmasterauth {self.password}\n"
            + IN_A_CLUSTER.format(bus=servers.port())
            * in_cluster
        )
        self.child = servers.start(folder.name, [program("valkey-server"), folder / "conf"])
        self.client = redis.Redis.from_url(self.url, decode_responses=True, socket_timeout=30)
        eventually(self.answers)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def ask(self, *command):
        return self.client.execute_command(*command)

    @property
    def replication(self):
        return self.client.info("replication")


class ValkeyCluster:
    def __init__(self, servers, *, shards=3, replicas=1):
        self.servers, self._moves = servers, {}
        self.nodes = [Valkey(servers, in_cluster=True) for _ in range(shards * (1 + replicas))]
        self.url = ",".join(node.url for node in self.nodes[:3])
        self._cli("create", *(n.address for n in self.nodes), "--cluster-replicas", replicas)
        eventually(self.is_whole)

    def _cli(self, *arguments):
        result = subprocess.run(
            [program("valkey-cli"), "--cluster", *map(str, arguments), "--cluster-yes"],
            env=os.environ | {"REDISCLI_AUTH": self.servers.password},
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr

    @property
    def running(self):
        return [node for node in self.nodes if node.child.is_running()]

    def is_whole(self):
        """Do the nodes agree on a running primary for each slot, and are replicas in sync?"""
        if not all(node.answers() for node in self.running):
            return False
        maps = [self._slots(node) for node in self.running]
        return (
            all(slots == maps[0] for slots in maps)
            and {port for _, _, port in maps[0]} <= {node.port for node in self.running}
            and all("cluster_state:ok" in n.ask("CLUSTER", "INFO") for n in self.running)
            and all(n.replication.get("master_link_status", "up") == "up" for n in self.running)
        )

    def _slots(self, node):
        return sorted((low, high, host[1]) for low, high, host, *_ in node.ask("CLUSTER", "SLOTS"))

    def owner_of(self, key):
        slot = key_slot(key.encode())
        [port] = [port for low, high, port in self._slots(self.running[0]) if low <= slot <= high]
        return next(node for node in self.nodes if node.port == port)

    def cut_off_replica(self, primary):
        """From now on, what the primary is told would be lost with it."""
        [replica] = [n for n in self.running if n.replication.get("master_port") == primary.port]
        replica.client.config_set("masterauth", "wrong")
        replica.ask("CLIENT", "KILL", "TYPE", "master")
        return replica

    def fail_over(self, primary, replica):
        primary.child.kill()
        eventually(lambda: replica.replication["role"] == "master", 60)
        replica.client.config_set("masterauth", self.servers.password)
        eventually(self.is_whole)

    def bring_back(self, node):
        node.child.start()
        eventually(lambda: node.answers() and node.replication["role"] == "slave")
        eventually(self.is_whole)

    def add_shard(self, *, weight=1):
        """`weight` is its share of the slots, against that of each of the others."""
        known = self.running[0].address
        self.nodes.append(primary := Valkey(self.servers, in_cluster=True))
        self._cli("add-node", primary.address, known)
        eventually(self.is_whole)
        id = primary.ask("CLUSTER", "MYID")
        self.nodes.append(replica := Valkey(self.servers, in_cluster=True))
        self._cli(
            "add-node", replica.address, known, "--cluster-replica", "--cluster-primary-id", id
        )
        eventually(self.is_whole)
        share = "--cluster-weight", f"{id}={weight}"
        self._cli("rebalance", known, *share, "--cluster-use-empty-primaries")
        assert primary.port in {port for _, _, port in self._slots(primary)}
        eventually(self.is_whole)

    def move_further(self, key):
        """One of three steps that move the key's slot to another node: open, one key, close."""
        slot = key_slot(key.encode())
        if slot not in self._moves:
            self._moves[slot] = self._move(slot, self.owner_of(key))
        if not next(self._moves[slot], False):
            del self._moves[slot]

    def finish_moves(self):
        while self._moves:
            list(self._moves.popitem()[1])

    def _move(self, slot, source):
        primaries = [node for node in self.running if node.replication["role"] == "master"]
        target = primaries[primaries.index(source) - 1]
        target_id = target.ask("CLUSTER", "MYID")

        def migrate(most):
            if keys := source.ask("CLUSTER", "GETKEYSINSLOT", slot, most):
                to = "127.0.0.1", target.port, "", 0, 5000, "AUTH", target.password
                source.ask("MIGRATE", *to, "KEYS", *keys)

        target.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", source.ask("CLUSTER", "MYID"))
        source.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        yield True
        migrate(1)
        yield True
        migrate(100_000)
        for node in dict.fromkeys([target, source, *primaries]):
            node.ask("CLUSTER", "SETSLOT", slot, "NODE", target_id)
        eventually(self.is_whole)
