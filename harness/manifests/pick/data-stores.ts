/** Recognises databases, caches and brokers, by their images and their ports. */
import { imageOf } from "../../model/kubernetes/image-name.js";
import type { Workload } from "../read/inventory.js";

interface Container {
  image?: string | null;
  ports?: { containerPort?: number | null; name?: string | null }[] | null;
}

/** Each of these has a protocol of its own, on whichever port it listens. */
const WITHOUT_HTTP =
  "postgres(ql)?|postgis|pgvector|timescaledb|mysql|mariadb|percona|mongo(db)?|redis|valkey|keydb|dragonfly(db)?|memcached|cassandra|scylla|mssql|kafka|zookeeper";
const WITH_HTTP =
  "etcd|couchdb|couchbase|cockroach(db)?|clickhouse|elasticsearch|opensearch|solr|meilisearch|typesense|qdrant|influxdb|neo4j|minio|rabbitmq|nats|vault|openbao";
const EDITION =
  "server|db|oss|stack|alpine|ha|cluster|sentinel|repmgr|galera|xtradb|community|enterprise|[ce]e|[\\d.]+";

const imageOfStore = (names: string): RegExp => new RegExp(`(^|/)(cp-)?(${names})\\d*([-/](${EDITION}))*$`);
const STORE_WITHOUT_HTTP = imageOfStore(WITHOUT_HTTP);
const STORE = imageOfStore(`${WITHOUT_HTTP}|${WITH_HTTP}`);
/** A build of the user's own can be named so, and so can an app that uses the store. */
const NAMED_AFTER_A_STORE = new RegExp(`(^|[-_/])(${WITHOUT_HTTP}|${WITH_HTTP})($|[-_/\\d])`);
/** These are named after a store, or listen on its port, and hold none of its data. */
const BESIDE_A_STORE =
  /proxy|bouncer|pool|exporter|operator|dashboards|commander|express|insight|admin|connect|[-_](ui|api|rest|web|app)$/;

const PORTS_WITHOUT_HTTP = new Map(
  Object.entries({
    "SQL Server": [1433],
    Oracle: [1521],
    MQTT: [1883],
    ZooKeeper: [2181],
    MySQL: [3306],
    NATS: [4222],
    PostgreSQL: [5432, 6432, 26257],
    AMQP: [5671, 5672],
    Redis: [6379, 26379],
    Neo4j: [7687],
    Cassandra: [9042],
    Kafka: [9092],
    Memcached: [11211],
    MongoDB: [27017],
  }).flatMap(([name, ports]) => ports.map((port): [number, string] => [port, name])),
);
const PORTS_WITH_HTTP = [2379, 9200];

export function runsDataStore({ image, ports }: Container): boolean {
  const name = imageOf(image).name;
  const numbers = (ports ?? []).map(({ containerPort }) => containerPort ?? 0);
  const isSure = STORE.test(name) || numbers.some((port) => PORTS_WITHOUT_HTTP.has(port));
  const mayBe = NAMED_AFTER_A_STORE.test(name) || numbers.some((port) => PORTS_WITH_HTTP.includes(port));
  const servesRequests = ports?.some((port) => /^(https?|web|grpc)/.test(port.name ?? "")) ?? false;
  return (isSure || (mayBe && !servesRequests)) && !BESIDE_A_STORE.test(name);
}

/** An app with a cache beside it in the pod is no data store. */
export function areDataStore(containers: Container[]): boolean {
  const listening = containers.filter(({ image, ports }) => ports?.length && !BESIDE_A_STORE.test(imageOf(image).name));
  return (
    containers.some(runsDataStore) && (listening.length > 0 ? listening : containers.slice(0, 1)).every(runsDataStore)
  );
}

export const isDataStore = ({ pod }: Workload): boolean => areDataStore(pod.spec.containers);

/** Why a port with these numbers, served by that container, speaks a store's own protocol. It follows "the port". */
export function whyStorePort(numbers: number[], container: Container | undefined): string | undefined {
  const [protocol] = numbers.flatMap((port) => PORTS_WITHOUT_HTTP.get(port) ?? []);
  if (protocol) return `is the usual port of ${protocol}`;
  const name = imageOf(container?.image).name;
  return STORE_WITHOUT_HTTP.test(name) ? `is served by the image ${name}` : undefined;
}
