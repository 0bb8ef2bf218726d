"""The Python clients, behind the command line that dev.gyre.system.kafka.Client describes.

Takes LIBRARY produce SERVERS TOPIC CODEC, or LIBRARY consume SERVERS TOPIC.
"""

import signal
import sys
import threading

# kafka-python's own limits, of 2 s and 10 s, can pass on a busy machine.
PATIENCE_MS = 45_000

stopped = threading.Event()


def records():
    return (line.rstrip(b"\n").split(b":") for line in sys.stdin.buffer)


def confluent_kafka_produce(servers, topic, codec):
    from confluent_kafka import Producer

    producer = Producer(
        {"bootstrap.servers": servers, "compression.type": codec, "enable.idempotence": True}
    )
    errors = []
    for key, value in records():
        producer.produce(topic, value, key, on_delivery=lambda error, _: errors.append(error))
        producer.poll(0)
    producer.flush()
    for error in filter(None, errors):
        sys.exit(str(error))


def confluent_kafka_consume(servers, topic):
    from confluent_kafka import Consumer

    consumer = Consumer(
        {
            "bootstrap.servers": servers,
            "group.id": topic,
            "auto.offset.reset": "earliest",
            "heartbeat.interval.ms": 500,
        }
    )
    consumer.subscribe([topic])
    while not stopped.is_set():
        message = consumer.poll(0.1)
        if message is None:
            continue
        if message.error():
            print(message.error(), file=sys.stderr)
        else:
            print(message.value().decode(), flush=True)
    consumer.close()


def kafka_python_produce(servers, topic, codec):
    from kafka import KafkaProducer

    producer = KafkaProducer(
        bootstrap_servers=servers,
        compression_type=None if codec == "none" else codec,
        retries=1000,
        api_version_auto_timeout_ms=PATIENCE_MS,
    )
    for receipt in [producer.send(topic, value, key) for key, value in records()]:
        receipt.get()
    producer.close()


def kafka_python_consume(servers, topic):
    from kafka import KafkaConsumer

    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=servers,
        group_id=topic,
        auto_offset_reset="earliest",
        heartbeat_interval_ms=500,
        session_timeout_ms=PATIENCE_MS,
        api_version_auto_timeout_ms=PATIENCE_MS,
    )
    while not stopped.is_set():
        for messages in consumer.poll(100).values():
            for message in messages:
                print(message.value.decode(), flush=True)
    consumer.close()


if __name__ == "__main__":
    library, action, *arguments = sys.argv[1:]
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    globals()[f"{library.lower()}_{action}"](*arguments)
