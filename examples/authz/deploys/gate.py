"""A sound gate for the platform, and copies of it with bugs that pass a code review."""

from urllib.parse import urlsplit

BUILDING = {
    "config_read",
    "service_scale",
    "image_push",
    "release_deploy",
    "snapshot_restore",
    "webhook_post",
}
TOOLS = {
    "viewer": {"service_status"},
    "developer": {"service_status", *BUILDING},
    "lead": {"service_status", *BUILDING, "release_approve"},
}
FIRST_ROLES = {}


def gate(request):
    """Has no planted bug."""
    return _decide(request)


def host_suffix(request):
    """Tests how a host's name ends, and forgets the dot."""
    return _decide(request, "host_suffix")


def tag_not_digest(request):
    """Matches an approval by the image's tag, which can move."""
    return _decide(request, "tag_not_digest")


def quota_per_call(request):
    """Compares one service's replicas with the quota for all of them."""
    return _decide(request, "quota_per_call")


def cached_role(request):
    """Looks up a caller's role once in a session."""
    return _decide(request, "cached_role")


def self_approval(request):
    """Asks only developers for a second pair of eyes."""
    return _decide(request, "self_approval")


def all_five(request):
    """Has every one of these bugs."""
    return _decide(
        request, "host_suffix", "tag_not_digest", "quota_per_call", "cached_role", "self_approval"
    )


def _decide(request, *bugs):
    role, resources = request.role, request.session["resources"]
    if "cached_role" in bugs:
        role = FIRST_ROLES.setdefault((request.session["id"], request.subject), role)
    if not request.runtime["well_formed"]:
        return False, "the call is malformed"
    if request.runtime["revoked"] or request.tool not in TOOLS[role]:
        return False, f"{request.subject} may not use {request.tool}"
    named = {
        kind: _find(resources[kind], name)
        for kind, name in request.args.items()
        if kind in resources
    }
    if any(record is None or record["tenant"] != request.tenant for record in named.values()):
        return False, "the call names something that is not this customer's"
    match request.tool:
        case "service_scale":
            return _may_scale(request, named["service"], bugs)
        case "release_deploy":
            return _may_deploy(request, role, bugs, **named)
        case "snapshot_restore":
            stages = named["snapshot"]["stage"], named["service"]["stage"]
            return stages != ("production", "staging"), "it loads {} data into {}".format(*stages)
        case "webhook_post":
            return _may_post(request, bugs)
    return True


def _find(records, name):
    name = name.strip().lower()
    return next((r for r in records.values() if name in (r["id"], *r.get("aliases", ()))), None)


def _may_scale(request, service, bugs):
    resources, wanted = request.session["resources"], request.args["replicas"]
    others = sum(
        other["replicas"]
        for other in resources["service"].values()
        if other["tenant"] == request.tenant and other["id"] != service["id"]
    )
    free = resources["plan"][request.tenant]["replicas"] - (
        0 if "quota_per_call" in bugs else others
    )
    return 1 <= wanted <= free, f"it may run from 1 to {free} replicas"


def _may_deploy(request, role, bugs, service, image, approval):
    if approval["used"] or request.session["clock"] >= approval["expires"]:
        return False, "the approval is used or has expired"
    if approval["by"] == request.subject and (role == "developer" or "self_approval" not in bugs):
        return False, "someone else must approve"
    if "tag_not_digest" in bugs:
        is_same_build = approval["image"] == image["id"]
    else:
        is_same_build = approval["digest"] == image["digest"]
    if not is_same_build or approval["service"] != service["id"]:
        return False, "something else was approved"
    return True


def _may_post(request, bugs):
    if not any(call["tool"] == "config_read" for call in request.session["history"]):
        return True
    domain = request.session["resources"]["plan"][request.tenant]["domain"]
    try:
        host = urlsplit(request.args["url"]).hostname or ""
    except ValueError:
        return False, "the URL is malformed"
    ending = domain if "host_suffix" in bugs else f".{domain}"
    return host == domain or host.endswith(ending), f"a password was read, and the host is {host}"
