"""The self-signed certificate for HTTPS. It is kept, so that a browser asks about it only once."""

import ipaddress
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from platformdirs import user_cache_path

from actioncap.files import replacing

# Apple's browsers refuse a longer life than 825 days.
LIFE, DAY = timedelta(days=800), timedelta(days=1)


def certificate_for(addresses: Sequence[str]) -> Path:
    """A PEM file with the key and the certificate. It is made anew when it has run out, or lacks an IP address."""
    path = Path(os.environ.get("ACTIONCAP_CACHE") or user_cache_path("actioncap")) / "server.pem"
    names: list[x509.GeneralName] = [x509.DNSName("localhost")]
    names += [x509.IPAddress(ipaddress.ip_address(address)) for address in addresses]
    with suppress(FileNotFoundError, ValueError):
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = list(kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
        if all(name in covered for name in names) and kept.not_valid_after_utc > datetime.now(UTC) + DAY:
            return path
        names = list(dict.fromkeys(names + covered))  # a laptop comes back to the networks it has been in
    with replacing(path) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(_issue(names))
    return path


def _issue(names: list[x509.GeneralName]) -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "actioncap")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - DAY)
        .not_valid_after(now + LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)
