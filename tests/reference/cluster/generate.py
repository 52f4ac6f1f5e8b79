from control_plane import Json


def generate_cluster(release: str, seed: int) -> Json:
    return {}
