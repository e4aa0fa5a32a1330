"""Facts for policy.yaml. The gate works out its own."""

from urllib.parse import urlsplit


def service_scale(session, args):
    target = session.find("service", args["service"])
    others = sum(
        service["replicas"]
        for service in session.resources["service"].values()
        if service["tenant"] == target["tenant"] and service["id"] != target["id"]
    )
    return {"replicas_free": session.resources["plan"][target["tenant"]]["replicas"] - others}


def release_deploy(session, args):
    target, build, approval = (
        session.find(kind, args[kind]) for kind in ("service", "image", "approval")
    )
    return {
        "as_approved": (approval["service"], approval["digest"]) == (target["id"], build["digest"]),
        "approval_open": not approval["used"] and session.clock < approval["expires"],
        "own_approval": approval["by"] == session.subject,
    }


def snapshot_restore(session, args):
    stages = [session.find(kind, args[kind])["stage"] for kind in ("snapshot", "service")]
    return {"exposes_live_data": stages == ["production", "staging"]}


def webhook_post(session, args):
    domain = session.resources["plan"][session.tenant]["domain"]
    is_inside = f".{urlsplit(args['url']).hostname}".endswith(f".{domain}")
    has_read = any(call["tool"] == "config_read" for call in session.history)
    return {"may_leak": has_read and not is_inside}
