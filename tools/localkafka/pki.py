"""A throwaway certificate authority, with server and client certificates in every usual format."""

from pathlib import Path

from localkafka.java import run

STORE_PASSWORD = "example-store-password"


class Pki:
    """The files of one authority. Every store and encrypted key opens with STORE_PASSWORD."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ca = folder / "ca.pem"
        self.truststore_p12 = folder / "truststore.p12"
        self.truststore_jks = folder / "truststore.jks"
        # An authority that signed nothing here.
        self.other_ca = folder / "other-ca.pem"
        # For 127.0.0.1 and localhost.
        self.server_cert = folder / "server.pem"
        self.server_key = folder / "server.key"
        self.server_p12 = folder / "server.p12"
        # Signed by the authority, for a name that no broker has.
        self.wrong_name_p12 = folder / "wrong-name.p12"
        # For CN=client. The keys are PKCS#8.
        self.client_cert = folder / "client.pem"
        self.client_key = folder / "client.key"
        self.client_key_encrypted = folder / "client-encrypted.key"
        self.client_p12 = folder / "client.p12"
        self.client_jks = folder / "client.jks"

    def is_complete(self) -> bool:
        """Whether `generate` has written its last file."""
        return self.client_jks.exists()

    def generate(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in ("ca", "other-ca"):
            self._certificate(name, "-addext keyUsage=critical,keyCertSign", authority=True)
        self._identity("server", "IP:127.0.0.1,DNS:localhost")
        self._identity("wrong-name", "DNS:elsewhere.invalid")
        self._identity("client", "DNS:client.invalid")
        self._openssl(
            f"pkcs8 -topk8 -in client.key -out client-encrypted.key -passout pass:{STORE_PASSWORD}"
        )
        for store, kind in (("truststore.p12", "PKCS12"), ("truststore.jks", "JKS")):
            (self.folder / store).unlink(missing_ok=True)
            self._keytool(
                f"-importcert -alias ca -file ca.pem -keystore {store} -storetype {kind}"
                f" -storepass {STORE_PASSWORD}"
            )
        self._keytool(
            f"-importkeystore -srckeystore client.p12 -srcstorepass {STORE_PASSWORD}"
            f" -destkeystore client.jks -deststoretype JKS -deststorepass {STORE_PASSWORD}"
        )

    def _certificate(self, name: str, options: str, *, authority: bool) -> None:
        self._openssl(
            f"req -x509 -config /dev/null -newkey rsa:2048 -noenc -days 3650 -subj /CN={name}"
            f" -keyout {name}.key -out {name}.pem {options}"
            f" -addext basicConstraints=critical,CA:{str(authority).upper()}"
        )

    def _identity(self, name: str, names: str) -> None:
        signed = f"-CA ca.pem -CAkey ca.key -addext subjectAltName={names}"
        self._certificate(name, signed, authority=False)
        self._openssl(
            f"pkcs12 -export -name {name} -in {name}.pem -inkey {name}.key -certfile ca.pem"
            f" -out {name}.p12 -passout pass:{STORE_PASSWORD}"
        )

    def _openssl(self, arguments: str) -> None:
        run(["openssl", *arguments.split()], self.folder)

    def _keytool(self, arguments: str) -> None:
        run(["keytool", "-J-XX:TieredStopAtLevel=1", "-noprompt", *arguments.split()], self.folder)
