# From the top of the distribution: docker build -t gyre -f deploy/Dockerfile .

# Any image with Java 17 or later, bash and coreutils.
ARG BASE=eclipse-temurin:17-jre
FROM $BASE

# A new volume takes this directory's owner. Group 0 serves platforms that choose the user's id.
RUN ["install", "-d", "-o", "10001", "-g", "0", "-m", "0770", "/data"]

COPY LICENSE /opt/gyre/
COPY lib /opt/gyre/lib
COPY conf /opt/gyre/conf
COPY bin /opt/gyre/bin
ENV PATH=/opt/gyre/bin:$PATH

# A number, so that Kubernetes can tell that it is not root.
USER 10001:0
WORKDIR /data
VOLUME /data

# Brokers: Gyre's clients, Kafka's clients, HTTP. ZooKeeper: brokers, quorum, elections.
EXPOSE 7400 9092 7480 2181 2888 3888

# The script ends in exec, so the JVM is process 1 and gets SIGTERM.
ENTRYPOINT ["gyre"]
CMD ["--help"]
