name: gatebot

services:
  gatebot:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    env_file: .env
    environment:
      # These win over .env, whose paths are the host's.
      GATEBOT_HOME: /data
      GATEBOT_WORKSPACE: /workspace
    volumes:
      - home:/data
      - type: bind
        source: ${GATEBOT_WORKSPACE:?set it in docker/.env to the full path of the workspace}
        target: /workspace
        bind:
          create_host_path: false
      # For each further workspace, a mount like this one, and its group below if that differs. Then:
      #   docker compose up -d
      #   docker compose exec gatebot gatebot workspace add /workspaces/trader
      # - type: bind
      #   source: ${TRADER_WORKSPACE:?set it in docker/.env}
      #   target: /workspaces/trader
      #   bind:
      #     create_host_path: false
    # For agents on other machines, with GATEBOT_LISTEN=0.0.0.0:8484 in .env. Keep the 127.0.0.1: a port
    # that Docker publishes without it is open to the network, past the host's firewall.
    # ports:
    #   - 127.0.0.1:8484:8484
    group_add:
      - "${WORKSPACE_GID:?set it in docker/.env to the number of the group that owns the workspace}"
      # - "${TRADER_GID:?set it in docker/.env}"
    restart: unless-stopped
    # Reaps whatever an action leaves behind.
    init: true
    stop_grace_period: 30s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

volumes:
  home:
