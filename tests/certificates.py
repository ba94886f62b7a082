"""Certificates for servers on this host."""

import ssl
import subprocess
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def self_signed(pem):
    """Write a self-signed certificate for 127.0.0.1 to `pem`, and serve with it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(names, critical=False)
        .sign(key, hashes.SHA256())
    )
    encoding, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, plain)
    pem.write_bytes(certificate.public_bytes(encoding) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


def as_system_authorities(folder, *pems):
    """The environment of a system that trusts these, as a bundle and as one file each."""
    folder.mkdir()
    for pem in pems:
        (folder / pem.name).write_bytes(pem.read_bytes())
    subprocess.run(["openssl", "rehash", folder], check=True)
    (bundle := folder / "bundle").write_bytes(b"".join(pem.read_bytes() for pem in pems))
    return {"SSL_CERT_FILE": str(bundle), "SSL_CERT_DIR": str(folder)}
