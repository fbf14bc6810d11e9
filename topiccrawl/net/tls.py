"""Which certificates are trusted, and which kinds of TLS are spoken: those of a current browser."""

import re
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address

import certifi
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path

# Python's own list lacks the RSA key exchange and the CBC suites with SHA-1, which old servers need.
# Browsers offer no DHE, because a server that picks it may then show a key that is too short to accept.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:RSA+AESGCM:RSA+AES:!aNULL:@SECLEVEL=2"
# This allows servers that predate secure renegotiation. Python names it from 3.12 on.
_OP_LEGACY_SERVER_CONNECT = 0x4
# OpenSSL's codes for "unable to get issuer certificate" and its two variants.
_ISSUER_UNKNOWN = frozenset({2, 20, 21})
_MAX_MISSING = 3


def client_context(own_authorities: str | None, *, verifies: bool) -> ssl.SSLContext:
    """Trusts the system's authorities, Mozilla's, and those in the PEM or DER file `own_authorities`."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    context.set_ciphers(_CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    context.options |= _OP_LEGACY_SERVER_CONNECT
    # Browsers accept certificates that the strict mode refuses. Without partial chains, an intermediate
    # certificate that `complete_chain` adds is a step towards a root and never a root itself.
    context.verify_flags &= ~(ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN)
    if not verifies:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if own_authorities:
        path = user_path(own_authorities)
        try:
            _load(context, _certificates(path.read_bytes()))
        except OSError as error:
            raise UserError(f"CA_CERTIFICATES: cannot read {path}: {error.strerror}") from None
        except ValueError:
            raise UserError(f"CA_CERTIFICATES: {path} holds no certificate in PEM, DER or PKCS #7") from None
    return context


def lacks_issuer(error: ssl.SSLCertVerificationError) -> bool:
    return error.verify_code in _ISSUER_UNKNOWN


async def complete_chain(
    context: ssl.SSLContext, host: str, leaf_der: bytes, download: Callable[[str], Awaitable[bytes]]
) -> bool:
    """Add to `context` the intermediate certificates that a server left out, if they lead to a trusted root.

    A certificate names the URL of its issuer's certificate in its Authority Information Access field.
    """
    with suppress(ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.InvalidVersion):
        newest = leaf = x509.load_der_x509_certificate(leaf_der)
        verifier = PolicyBuilder().store(Store(_trusted(context))).build_server_verifier(_subject(host))
        fetched: list[x509.Certificate] = []
        for _ in range(_MAX_MISSING):
            fetched += _certificates(await download(_issuer_url(newest)))
            newest = fetched[-1]
            with suppress(VerificationError):
                missing = verifier.verify(leaf, fetched)[1:-1]
                # OpenSSL would take a certificate that names itself as its issuer for a root.
                _load(context, [one for one in missing if _plain(one.subject) != _plain(one.issuer)])
                return True
    return False


def _issuer_url(certificate: x509.Certificate) -> str:
    """Only plain HTTP is used, as the standard advises, because HTTPS could need a chain completed in turn."""
    for access in certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
        url = str(access.access_location.value)
        names_issuer = access.access_method == x509.AuthorityInformationAccessOID.CA_ISSUERS
        if names_issuer and url.startswith("http://"):
            return url
    raise ValueError("the certificate does not say where its issuer's is")


def _certificates(data: bytes) -> list[x509.Certificate]:
    """Raises `ValueError` unless `data` is one of the formats in which authorities publish certificates."""
    if b"-----BEGIN PKCS7" in data:
        return pkcs7.load_pem_pkcs7_certificates(data)
    if b"-----BEGIN" in data:
        return x509.load_pem_x509_certificates(data)
    try:
        return [x509.load_der_x509_certificate(data)]
    except ValueError:
        return pkcs7.load_der_pkcs7_certificates(data)


def _trusted(context: ssl.SSLContext) -> list[x509.Certificate]:
    authorities = []
    for der in context.get_ca_certs(binary_form=True):
        with suppress(ValueError):  # A few old roots break rules that OpenSSL does not enforce.
            authorities.append(x509.load_der_x509_certificate(der))
    return authorities


def _load(context: ssl.SSLContext, certificates: list[x509.Certificate]) -> None:
    for certificate in certificates:
        context.load_verify_locations(cadata=certificate.public_bytes(Encoding.DER))


def _subject(host: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _plain(name: x509.Name) -> list[str]:
    """OpenSSL compares names without regard to case and spacing."""
    return sorted(re.sub(r"\W", "", str(part.value).casefold()) for part in name)
