# botbout with its site and a runtime for each language. See docs/container.md.

# Debian 12 or newer, or anything with its package names and Python 3.11.
ARG BASE=debian:13-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap libseccomp2 tini ca-certificates python3 python3-venv \
        nodejs npm g++ make cmake rustc cargo golang-go default-jdk-headless maven \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/source
RUN python3 -m venv /opt/botbout \
    && export PIP_CONSTRAINT=/opt/source/constraints.txt \
    && PIP_BUILD_CONSTRAINT=$PIP_CONSTRAINT /opt/botbout/bin/pip install --no-cache-dir '/opt/source[web,openspiel]' \
    && ln -s /opt/botbout/bin/botbout /usr/local/bin/botbout

# The site's database is in ./site-data, and a league's report goes to ./results.
RUN install -d -o 1000 -g 1000 /data
WORKDIR /data
# So that any --user has somewhere to keep builds.
ENV HOME=/tmp
EXPOSE 8000
# Process 1 must reap the sandboxes of a worker that was killed.
ENTRYPOINT ["tini", "--", "botbout"]
CMD ["serve", "--host", "0.0.0.0"]
