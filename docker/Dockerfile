FROM python:3.13-slim AS build
RUN install -d -o 10001 -g 10001 /src /opt/gatebot
USER 10001:10001
WORKDIR /src
COPY --chown=10001:10001 . .
ENV HOME=/src PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt
RUN python3 -m venv --without-pip /opt/gatebot
RUN python3 -m pip --python /opt/gatebot/bin/python install --no-cache-dir '.[http]'

FROM python:3.13-slim
COPY --from=build --chown=0:0 /opt/gatebot /opt/gatebot
# A new volume takes its owner and mode from this folder.
RUN install -d -o 10001 -g 10001 -m 700 /data
ENV PATH=/opt/gatebot/bin:$PATH PYTHONUNBUFFERED=1 HOME=/data GATEBOT_HOME=/data GATEBOT_WORKSPACE=/workspace
USER 10001:10001
WORKDIR /data
HEALTHCHECK --interval=60s --timeout=15s --start-period=60s --retries=2 CMD ["gatebot", "health"]
ENTRYPOINT ["gatebot"]
CMD ["run"]
