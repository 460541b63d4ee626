"""Certificates, and clients that use them or a login, for tests of a secured proxy."""

import ssl

from confluent_kafka import Consumer, KafkaException, Producer

from harness.kafka import unique
from harness.waiting import PATIENCE, wait_until
from localkafka.java import run


class Authority:
    """Signs a certificate for any common name, good for loopback and for broker 1 by SNI."""

    def __init__(self, folder):
        self.folder = folder
        self.ca, self._key = self._make("authority", "-addext", "basicConstraints=CA:TRUE")

    def _make(self, name, *options):
        stem = self.folder / unique("certificate")
        files = f"{stem}.pem", f"{stem}.key"
        usual = "req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
        named = ["-subj", f"/O=Example/CN={name}", "-out", files[0], "-keyout", files[1]]
        run(["openssl", *usual.split(), *named, *options], self.folder)
        return files

    def issue(self, name):
        """The paths of a certificate and of its key."""
        hosts = "subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:b1.localhost"
        return self._make(name, "-CA", self.ca, "-CAkey", self._key, "-addext", hosts)

    def listener(self, name="proxy", **more):
        """A listener's `tls`."""
        certificate, key = self.issue(name)
        return {"certificate": certificate, "key": key} | more

    def context(self, identity=None):
        """For a Wire. `identity` is what some authority has issued."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.ca)
        if identity:
            context.load_cert_chain(*identity)
        return context

    def settings(self, name=None):
        """For librdkafka."""
        settings = {"security.protocol": "SSL", "ssl.ca.location": self.ca}
        if name:
            certificate, key = self.issue(name)
            settings |= {"ssl.certificate.location": certificate, "ssl.key.location": key}
        return settings


def deliver(producer, topic, value):
    """Produce one record. Return the name of its error, or None."""
    outcomes = []
    try:
        producer.produce(str(topic), value, on_delivery=lambda error, _: outcomes.append(error))
    except KafkaException as refusal:
        return refusal.args[0].name()
    assert producer.flush(PATIENCE) == 0
    return outcomes[0] and outcomes[0].name()


class Clients:
    """librdkafka's clients, with the same settings for each."""

    def __init__(self, address, settings):
        self.settings = {"bootstrap.servers": address, "retry.backoff.ms": 20} | settings

    def producer(self, **more):
        return Producer(self.settings | {k.replace("_", "."): v for k, v in more.items()})

    def produce(self, topic, value):
        return deliver(self.producer(), topic, value)

    def consume(self, topic, group=None, protocol="classic"):
        """Join a group, and commit the first record. Return its value, or the name of an error."""
        own = {"group.id": group or unique("g"), "group.protocol": protocol}
        own |= {"auto.offset.reset": "earliest", "fetch.wait.max.ms": 20}
        consumer = Consumer(self.settings | own)
        try:
            consumer.subscribe([str(topic)])
            (message,) = wait_until(lambda: consumer.consume(1, 0.05), "a record or an error")
            if message.error():
                return message.error().name()
            consumer.commit(message, asynchronous=False)
            return message.value().decode()
        finally:
            consumer.close()
