# ./config holds rj-router.conf and its secrets. A proxy on the host passes deliveries to 127.0.0.1:8080.
services:
  rj-router:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    image: rj-router
    restart: unless-stopped
    stop_grace_period: 15s # over shutdown_within
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports: ["127.0.0.1:8080:8080"]
    tmpfs: [/tmp]
    volumes:
      # The folder, since a mounted file would not follow an editor's rename.
      - ./config:/etc/rj-router:ro
      - store:/var/lib/rj-router

volumes:
  store:
