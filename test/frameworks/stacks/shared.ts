export const ACCOUNT = { email: "pat@example.com", password: "dummy-password" };

export const SIGN_IN_FIELDS = `<label>Email <input name="email"></label>
<label>Password <input name="password" type="password"></label><button>Continue</button>`;
export const SIGN_IN_PAGE = `<!doctype html><html lang="en"><title>Desk</title><form method="post">${SIGN_IN_FIELDS}</form>`;
