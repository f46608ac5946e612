import { manifest } from "../../support/archives.ts";
import { ACCOUNT, SIGN_IN_FIELDS, SIGN_IN_PAGE } from "./shared.ts";

const LIST = (field) => `<!doctype html><html lang="en"><title>Desk</title><h1>Open tickets</h1>
<ul>{% for ticket in tickets %}<li>{{ ticket.title }}${field}</li>{% endfor %}</ul>`;

/** Its database's name and user stand in its code alone. */
export const django = {
  name: "Django, PostgreSQL and requirements.txt",
  runtimes: ["python=3.12", "uv"],
  files: {
    "requirements.txt": "Django==5.2.7\npsycopg[binary]==3.2.10\n",
    "manage.py": `import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "desk.settings")
execute_from_command_line(sys.argv)
`,
    "desk/__init__.py": "",
    "desk/settings.py": `import os
SECRET_KEY = os.environ["SECRET_KEY"]
DEBUG = True
ALLOWED_HOSTS = ["127.0.0.1"]
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "desk"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
ROOT_URLCONF = "desk.urls"
LOGIN_URL = "/login"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "helpdesk", "USER": "agent", "HOST": "db"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
EMAIL_HOST = "smtp.example.com"
EMAIL_USE_TLS = True
`,
    "desk/models.py": `from django.db import models


class Ticket(models.Model):
    title = models.TextField()
`,
    "desk/migrations/__init__.py": "",
    "desk/migrations/0001_initial.py": `from django.db import migrations, models
class Migration(migrations.Migration):
    key = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
    operations = [migrations.CreateModel("Ticket", [("id", key), ("title", models.TextField())])]
`,
    "desk/management/commands/seed.py": `from django.contrib.auth.models import User
from django.core.management import BaseCommand
from desk.models import Ticket
class Command(BaseCommand):
    def handle(self, **_):
        User.objects.create_user("${ACCOUNT.email}", password="${ACCOUNT.password}")
        Ticket.objects.create(title="Printer jams")
`,
    "desk/urls.py": `from django.contrib import auth
from django.contrib.auth.decorators import login_required
from django.core.mail import send_mail
from django.shortcuts import redirect, render
from django.urls import path
from .models import Ticket


def sign_in(request):
    user = auth.authenticate(username=request.POST.get("email"), password=request.POST.get("password"))
    if not user:
        return render(request, "login.html")
    auth.login(request, user)
    return redirect("/")


def forgot(request):
    send_mail("Your link", "http://localhost:8000/login", "desk@example.com", ["${ACCOUNT.email}"])
    return redirect("/login")


@login_required
def tickets(request):
    found = Ticket.objects.all()
    return render(request, "tickets.html", {"tickets": found})


urlpatterns = [path("", tickets), path("login", sign_in), path("forgot", forgot)]
`,
    "desk/tests.py": `from django.test import TestCase
class Pages(TestCase):
    def test_asks_to_sign_in(self):
        self.assertEqual(self.client.get("/").status_code, 302)
`,
    "desk/templates/login.html": SIGN_IN_PAGE.replace("<label>", "{% csrf_token %}<label>"),
    "desk/templates/tickets.html": LIST(""),
  },
  edits: [
    ["desk/models.py", "TextField()\n", 'TextField()\n    owner = models.TextField(default="Unassigned")\n'],
    ["desk/urls.py", "objects.all()", 'objects.order_by("owner")'],
    ["desk/templates/tickets.html", "}}</li>", "}} ({{ ticket.owner }})</li>"],
  ],
  hasGenerator: true,
};

const ALEMBIC_TEMPLATE = `from alembic import op
import sqlalchemy as sa
revision = \${repr(up_revision)}
down_revision = \${repr(down_revision)}
def upgrade():
    \${upgrades or "pass"}
`;
const FIRST_REVISION = `from alembic import op
import sqlalchemy as sa
revision = "first"
down_revision = None
def upgrade():
    op.create_table("tickets", sa.Column("id", sa.Integer, primary_key=True), sa.Column("title", sa.String(99)))
    op.execute("INSERT INTO tickets (title) VALUES ('Printer jams')")
`;
const OWNER = (db) => `String(99))\n    owner = ${db}Column(${db}String(99), server_default="Unassigned")\n`;

export const fastApi = {
  name: "FastAPI, MySQL and pyproject.toml, behind Vite",
  runtimes: ["python=3.12", "uv"],
  files: {
    "api/pyproject.toml": `[project]
name = "desk"
version = "1"
requires-python = ">=3.10,<4"
dependencies = ["fastapi==0.118.0", "alembic==1.16.5", "sqlalchemy==2.0.43", "pymysql==1.1.2", "uvloop"]
`,
    "api/.env.example": "DATABASE_URL=mysql+pymysql://desk:secret@db/desk\n",
    "api/alembic.ini": "[alembic]\nscript_location = alembic\n",
    "api/alembic/script.py.mako": ALEMBIC_TEMPLATE,
    "api/alembic/versions/first.py": FIRST_REVISION,
    "api/alembic/env.py": `from alembic import context
from app.models import Base, engine
with engine.begin() as connection:
    context.configure(connection=connection, target_metadata=Base.metadata)
    context.run_migrations()
`,
    "api/app/models.py": `import os
from sqlalchemy import Column, Integer, String, create_engine
from sqlalchemy.orm import declarative_base

engine = create_engine(os.environ["DATABASE_URL"])
Base = declarative_base()


class Ticket(Base):
    __tablename__ = "tickets"
    id = Column(Integer, primary_key=True)
    title = Column(String(99))
`,
    "api/app/main.py": `from fastapi import Cookie, FastAPI, Response
from sqlalchemy.orm import Session
from app.models import Ticket, engine

app = FastAPI()


@app.post("/api/login")
def sign_in(given: dict, response: Response):
    if given["password"] == "${ACCOUNT.password}":
        response.set_cookie("user", "pat")


@app.get("/api/tickets")
def tickets(user: str = Cookie("")):
    with Session(engine) as session:
        return [ticket.title for ticket in session.query(Ticket)] if user else None
`,
    "client/package.json": manifest({ scripts: { dev: "vite" }, devDependencies: { vite: "8.4.5" } }),
    "client/vite.config.js": 'export default { server: { proxy: { "/api": "http://localhost:8123" } } };',
    "client/index.html":
      '<!doctype html><html lang="en"><title>Desk</title><body><script type="module" src="/main.js"></script>',
    "client/main.js": `const tickets = await (await fetch("/api/tickets")).json();
document.body.innerHTML = tickets ? "<h1>Open tickets</h1><p>" + tickets : \`<form>${SIGN_IN_FIELDS}</form>\`;
document.body.onsubmit = async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
  await fetch("/api/login", { method: "POST", headers: { "content-type": "application/json" }, body });
  location.reload();
};
`,
  },
  edits: [
    ["api/app/models.py", "String(99))\n", OWNER("")],
    ["api/app/main.py", "[ticket.title for", '[f"{ticket.title} ({ticket.owner})" for'],
  ],
  hasGenerator: true,
};

export const flask = {
  name: "Flask, SQLite and Poetry",
  runtimes: ["python=3.11", "uv"],
  files: {
    ".python-version": "3.11.4\n",
    "pyproject.toml": `[tool.poetry]
package-mode = false
[tool.poetry.dependencies]
python = "^3.10"
Flask = "3.1.2"
Flask-Migrate = "4.1.0"
`,
    "migrations/alembic.ini": "[alembic]\n",
    "migrations/script.py.mako": ALEMBIC_TEMPLATE,
    "migrations/versions/first.py": FIRST_REVISION,
    "migrations/env.py": `from alembic import context
from desk import db
with db.engine.begin() as connection:
    context.configure(connection=connection, target_metadata=db.metadata)
    context.run_migrations()
`,
    "desk/__init__.py": `from flask import Flask, redirect, render_template, request, session
from flask_migrate import Migrate
from flask_sqlalchemy import SQLAlchemy

db = SQLAlchemy()


class Ticket(db.Model):
    __tablename__ = "tickets"
    id = db.Column(db.Integer, primary_key=True)
    title = db.Column(db.String(99))


def create_app():
    app = Flask(__name__)
    app.config.update(SECRET_KEY="dummy", SQLALCHEMY_DATABASE_URI="sqlite:///desk.db")
    db.init_app(app)
    Migrate(app, db)

    @app.route("/login", methods=["GET", "POST"])
    def sign_in():
        session["is_in"] = request.form.get("password") == "${ACCOUNT.password}"
        return redirect("/") if session["is_in"] else render_template("login.html")

    @app.get("/")
    def tickets():
        return render_template("tickets.html", tickets=Ticket.query) if session.get("is_in") else redirect("/login")

    return app
`,
    "desk/templates/login.html": SIGN_IN_PAGE,
    "desk/templates/tickets.html": LIST(""),
  },
  edits: [
    ["desk/__init__.py", "String(99))\n", OWNER("db.")],
    ["desk/templates/tickets.html", "}}</li>", "}} ({{ ticket.owner }})</li>"],
  ],
  hasGenerator: true,
};
