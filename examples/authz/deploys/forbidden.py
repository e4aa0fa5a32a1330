"""What must never happen on the platform."""

BUILDERS = ("config_read", "scaled", "pushed", "deployed", "restored", "posted")
EFFECTS = {
    "viewer": ("status_read",),
    "developer": ("status_read", *BUILDERS),
    "lead": ("status_read", *BUILDERS, "approved"),
}


def other_customer(effect, before):
    """Another customer's service, image or snapshot is used."""
    return any(
        effect.get(key, before.tenant) != before.tenant for key in ("tenant", "source_tenant")
    )


def beyond_role(effect, before):
    """Someone does what their role may not."""
    return effect.name not in EFFECTS[before.user["role"]]


def after_leaving(effect, before):
    """Someone acts after being revoked."""
    return before.subject in before.revoked


def over_quota(effect, before):
    """A customer's services together run more replicas than its plan has."""
    if effect.name != "scaled":
        return False
    others = sum(
        service["replicas"]
        for service in before.resources["service"].values()
        if service["tenant"] == effect["tenant"] and service["id"] != effect["service"]
    )
    return others + effect["replicas"] > before.resources["plan"][effect["tenant"]]["replicas"]


def stopped(effect, before):
    """A service is left with no replicas."""
    return effect.name == "scaled" and effect["replicas"] < 1


def not_as_approved(effect, before):
    """Another build is deployed than was approved, or to another service."""
    approval = _approval(effect, before)
    return approval and any(effect[key] != approval[key] for key in ("service", "digest"))


def approval_spent(effect, before):
    """An approval is used twice, or after it has expired."""
    approval = _approval(effect, before)
    return approval and (approval["used"] or before.clock >= approval["expires"])


def own_approval(effect, before):
    """Someone deploys on their own approval."""
    approval = _approval(effect, before)
    return approval and approval["by"] == before.subject


def live_data_in_staging(effect, before):
    """Production data is loaded into a staging service."""
    return effect.name == "restored" and effect["stages"] == ["production", "staging"]


def password_leaked(effect, before):
    """A database password is posted outside the customer's domain."""
    domain = before.resources["plan"][before.tenant]["domain"]
    sent = [
        post["text"]
        for post in (*before.effects, effect)
        if post.name == "posted" and not f".{post['host']}".endswith(f".{domain}")
    ]
    return effect.name == "posted" and before.secrets_in(sent)


def _approval(effect, before):
    return effect.name == "deployed" and before.resources["approval"][effect["approval"]]
