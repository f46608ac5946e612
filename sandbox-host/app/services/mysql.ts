import { quote } from "../../sandbox/sandbox.ts";
import { namesIn } from "./names.ts";
import { OWN_DATABASE, SERVICE_HOST, type ServiceDefinition, sqlPart, sqlParts } from "./service.ts";

const PORT = 3306;
const SOCKET_FOLDER = "mysql-socket";
/** This path is relative to the folder around the services'. */
export const MYSQL_SOCKET = `${SOCKET_FOLDER}/socket`;

/** The data folder is copied for each test, so the logs are as small as they can be. */
const SETTINGS = [
  "--no-defaults",
  "--skip-log-bin",
  // The newer way to sign in needs keys that a server without grant tables lacks, and old drivers do not know it.
  "--default-authentication-plugin=mysql_native_password",
  "--performance-schema=OFF",
  "--innodb-buffer-pool-size=32M",
  "--innodb-redo-log-capacity=8M",
  "--innodb-doublewrite=OFF",
  "--innodb-use-native-aio=OFF",
  // This is safe because only the process is ever killed, and the operating system keeps what it has written.
  "--innodb-flush-method=nosync",
].join(" ");

export const mysql: ServiceDefinition = {
  port: PORT,
  isDatabase: true,
  signs: {
    package: /^(mysql2?|mariadb|pymysql|mysqlclient|aiomysql|asyncmy|mysql-connector(-python)?|flask-mysql(db)?)$/,
    image: /mysql|mariadb/,
    code: /provider *= *"mysql/,
  },
  naming: {
    scheme: /^(mysql|mariadb)(?<driver>\+\w+)?:\/\//,
    usual: ["DATABASE_URL"],
    whole: /^(SQLALCHEMY_)?(DATABASE|DB|MYSQL)\w*_(URL|URI|STRING)(_\w+)?$/,
    part: sqlPart("MYSQL"),
    address: `mysql://root:root@${SERVICE_HOST}:${PORT}/${OWN_DATABASE}`,
    parts: sqlParts("root", PORT, "mysql"),
  },
  // Later releases have no setting for the way to sign in.
  runtimeFor: () => "mysql-server=8.0 mysql-client=8.0",
  start({ programs, tree }) {
    const statements = namesIn(tree, "databases").map((name) => `CREATE DATABASE \`${name}\`;`);
    // Without its grant tables it lets in whatever user and password the code holds, but then only through its socket.
    const command = `set -e; PATH=${quote(programs)}:$PATH
      if [ ! -d mysql ]; then
        rm -rf mysql.new
        printf '%s\\n' ${statements.map(quote).join(" ")} > /tmp/databases.sql
        mysqld ${SETTINGS} --initialize-insecure --init-file=/tmp/databases.sql --datadir="$PWD/mysql.new"
        mv mysql.new mysql
      fi
      rm -rf ../${SOCKET_FOLDER}; mkdir ../${SOCKET_FOLDER}
      exec mysqld ${SETTINGS} --datadir="$PWD/mysql" --socket="$(dirname "$PWD")/${MYSQL_SOCKET}" --pid-file=/tmp/mysql.pid --skip-grant-tables --mysqlx=OFF`;
    return { command, until: { line: "ready for connections" }, forward: { port: PORT, socket: `../${MYSQL_SOCKET}` } };
  },
};
