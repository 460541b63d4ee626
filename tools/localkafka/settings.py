"""What goes in a node's server.properties."""

import os
import random
import socket
from enum import StrEnum
from pathlib import Path

from localkafka.pki import STORE_PASSWORD, Pki

HOST = "127.0.0.1"

# The ordinary user of a secure cluster. It may do anything to a resource that has no ACL.
USER = "reader"
PASSWORD = "example-reader-password"
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")
REAUTH_MS = 2000


class Listener(StrEnum):
    """A node's ports. Only a secure cluster has those after PLAINTEXT."""

    CONTROLLER = "CONTROLLER"
    PLAINTEXT = "PLAINTEXT"  # No ACL applies here, so it serves for set-up.
    SSL = "SSL"
    MTLS = "MTLS"  # SSL that requires a client certificate.
    WRONG_NAME = "WRONG_NAME"  # SSL with a certificate for another host.
    SASL_PLAINTEXT = "SASL_PLAINTEXT"
    SASL_SSL = "SASL_SSL"
    REAUTH = "REAUTH"  # SASL_PLAINTEXT whose logins last REAUTH_MS.
    RELAYED = "RELAYED"  # SASL_SSL that advertises the port RELAY. Only on request.

    @property
    def protocol(self) -> str:
        """The client's security.protocol."""
        return {
            "CONTROLLER": "PLAINTEXT",
            "MTLS": "SSL",
            "WRONG_NAME": "SSL",
            "REAUTH": "SASL_PLAINTEXT",
            "RELAYED": "SASL_SSL",
        }.get(self, self.value)


# Names the port that is kept for a relay in front of Listener.RELAYED.
RELAY = "RELAY"

Ports = dict[str, int]

_handed_out: set[int] = set()


def free_port() -> int:
    """A loopback port that nothing listens on.

    It is below the range that Linux gives to outgoing connections, one of which could otherwise
    take it while its node is down. For the same reason, pytest's workers share the ports out.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    while True:
        port = random.SystemRandom().randrange(20_000 + worker, 32_000, workers)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def server_properties(node: int, ports: dict[int, Ports], data: Path, pki: Pki | None) -> str:
    """The file for one node, given every node's ports."""
    settings = _network(node, ports) | _storage(data, replicas=len(ports))
    if pki:
        settings |= _tls(pki) | _logins()
    return "".join(f"{name}={_escaped(str(value))}\n" for name, value in settings.items())


def _escaped(value: str) -> str:
    """Java reads the file as Latin-1, so anything but plain ASCII goes as UTF-16 escapes."""

    def escape(char: str) -> str:
        return "".join(f"\\u{unit}" for unit in char.encode("utf-16-be").hex(" ", 2).split())

    return "".join(char if char.isascii() and char != "\\" else escape(char) for char in value)


def _endpoints(ports: Ports) -> str:
    return ",".join(f"{name}://{HOST}:{port}" for name, port in ports.items())


def _network(node: int, ports: dict[int, Ports]) -> dict[str, object]:
    voters = (f"{voter}@{HOST}:{own[Listener.CONTROLLER]}" for voter, own in ports.items())
    bound = {name: port for name, port in ports[node].items() if name != RELAY}
    advertised = bound | ({Listener.RELAYED: ports[node][RELAY]} if RELAY in ports[node] else {})
    return {
        "node.id": node,
        "process.roles": "broker,controller",
        "controller.quorum.voters": ",".join(voters),
        "controller.listener.names": Listener.CONTROLLER,
        "inter.broker.listener.name": Listener.PLAINTEXT,
        "listeners": _endpoints(bound),
        "advertised.listeners": _endpoints(advertised),
        "listener.security.protocol.map": ",".join(f"{name}:{name.protocol}" for name in Listener),
        "num.network.threads": 2,
        "num.io.threads": 4,
        # Without these, the kernel's own tuning of socket buffers is switched off.
        "socket.send.buffer.bytes": -1,
        "socket.receive.buffer.bytes": -1,
        "broker.heartbeat.interval.ms": 500,
        "broker.session.timeout.ms": 6000,
        "group.initial.rebalance.delay.ms": 0,
        # In these kinds of group, a member learns its partitions from a later heartbeat.
        "group.consumer.heartbeat.interval.ms": 500,
        "group.consumer.min.heartbeat.interval.ms": 500,
        "group.share.heartbeat.interval.ms": 500,
        "group.share.min.heartbeat.interval.ms": 500,
    }


def _storage(data: Path, replicas: int) -> dict[str, object]:
    return {
        "log.dirs": data,
        # On, so that a test can tell when a read has created a topic.
        "auto.create.topics.enable": "true",
        # Records with made-up old timestamps must stay.
        "log.retention.ms": -1,
        "log.index.size.max.bytes": 1 << 20,
        "log.cleaner.dedupe.buffer.size": 4 << 20,
        "log.cleaner.backoff.ms": 500,
        "message.max.bytes": 32 << 20,
        "offsets.topic.num.partitions": 1,
        "offsets.topic.replication.factor": replicas,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": 1,
        "share.coordinator.state.topic.num.partitions": 1,
        "share.coordinator.state.topic.replication.factor": replicas,
        "share.coordinator.state.topic.min.isr": 1,
        "auto.leader.rebalance.enable": "false",
    }


def _tls(pki: Pki) -> dict[str, object]:
    return {
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.location": pki.server_p12,
        "ssl.keystore.password": STORE_PASSWORD,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": pki.ca,
        "listener.name.mtls.ssl.client.auth": "required",
        "listener.name.wrong_name.ssl.keystore.location": pki.wrong_name_p12,
    }


def _logins() -> dict[str, object]:
    modules = {
        "PLAIN": f'plain.PlainLoginModule required user_{USER}="{PASSWORD}"',
        "SCRAM-SHA-256": "scram.ScramLoginModule required",
        "SCRAM-SHA-512": "scram.ScramLoginModule required",
        # With no handler named, the broker takes any well-formed unsigned JWT.
        "OAUTHBEARER": "oauthbearer.OAuthBearerLoginModule required"
        ' unsecuredLoginStringClaim_sub="broker"',
    }
    settings: dict[str, object] = {
        "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "allow.everyone.if.no.acl.found": "true",
    }
    for listener in (Listener.SASL_PLAINTEXT, Listener.SASL_SSL, Listener.REAUTH, Listener.RELAYED):
        for mechanism, module in modules.items():
            prefix = f"listener.name.{listener}.{mechanism}".lower()
            settings[f"{prefix}.sasl.jaas.config"] = f"org.apache.kafka.common.security.{module};"
            if listener is Listener.REAUTH:
                settings[f"{prefix}.connections.max.reauth.ms"] = REAUTH_MS
    return settings
