"""Records how a whole cluster behaves: API server, scheduler, controllers and kubectl."""
