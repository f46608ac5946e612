import { MAILBOX_PORT } from "../../../worker/protocol/api/recipe.ts";
import { SERVICE_HOST, type ServiceDefinition } from "./service.ts";

const PORT = 1025;

export const mail: ServiceDefinition = {
  port: PORT,
  isDatabase: false,
  signs: {
    package: /^(nodemailer|resend|flask-mail(man)?|fastapi-mail|emails|aiosmtplib|django-allauth)$/,
    image: /mailhog|mailpit|mailcatcher|maildev/,
    code: /^EMAIL_HOST\b|\bsmtplib\b/m,
  },
  naming: {
    scheme: /^smtps?:\/\//,
    usual: ["SMTP_HOST", "SMTP_PORT", "RESEND_BASE_URL"],
    whole: /^(EMAIL_SERVER|(SMTP|E?MAIL)_(URL|URI))$/,
    part: /^(?:\w+_)?(?:SMTP|E?MAIL|MAILER|RESEND)(?:_SERVER|_USE)?_(HOST|SERVER|PORT|SECURE|TLS|SSL|BASE_URL)$/,
    address: `smtp://${SERVICE_HOST}:${PORT}`,
    parts: {
      HOST: SERVICE_HOST,
      SERVER: SERVICE_HOST,
      PORT: `${PORT}`,
      SECURE: "false",
      TLS: "false",
      SSL: "false",
      BASE_URL: `http://${SERVICE_HOST}:${MAILBOX_PORT}`,
    },
  },
  start: ({ runScript }) => ({
    command: `exec ${runScript("mailbox.mjs")} ${PORT} ${MAILBOX_PORT}`,
    until: { line: "The mailbox is ready" },
    isReachable: true,
  }),
};
