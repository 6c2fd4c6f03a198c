//! Registering, logging in, and members' pictures.

use anyhow::Result;
use axum::response::{IntoResponse, Response};

use super::{Pages, input, notice};
use crate::Fault;
use crate::database::Upload;
use crate::http::{random_uuid, see_other};
use crate::visit::Visit;

const SHORTEST_PASSWORD: usize = 8;

impl Pages<'_> {
    pub(super) fn registration_form(&self, problem: &str) -> Response {
        let inputs = [
            input("Name", "text", "username"),
            input("E-mail", "email", "email"),
            input("Password", "password", "password"),
        ];
        let form = self.form("/register", &inputs.concat(), "Register");
        self.page("Register", &(notice(problem) + &form))
    }

    pub(super) fn register(&mut self) -> Result<Response> {
        let fields = ["username", "email", "password"];
        let [name, email, password] = fields.map(|field| self.context.request.field(field));
        let today = self.context.now.strftime("%Y-%m-%d").to_string();
        let database = &self.context.database;
        let problem = if name.is_empty() || !name.chars().all(char::is_alphanumeric) {
            "A name is made of letters and digits."
        } else if !email.contains('@') {
            "That is no e-mail address."
        } else if password.len() < SHORTEST_PASSWORD {
            "That password is too short."
        } else if !database.add_account(name, email, password, &today)? {
            "That name is taken."
        } else {
            self.visit.log_in(name);
            return Ok(see_other("/account"));
        };
        Ok(self.registration_form(problem))
    }

    pub(super) fn login_form(&self, problem: &str) -> Response {
        let inputs = input("Name", "text", "username") + &input("Password", "password", "password");
        let form = self.form("/login", &inputs, "Log in");
        self.page("Log in", &(notice(problem) + &form))
    }

    pub(super) fn log_in(&mut self) -> Result<Response> {
        let request = self.context.request;
        let (name, password) = (request.field("username"), request.field("password"));
        if !self.context.database.password_is_right(name, password)? {
            return Ok(self.login_form("Wrong name or password."));
        }
        if self.context.fault != Some(Fault::Login) {
            self.visit.log_in(name);
        }
        Ok(see_other("/"))
    }

    pub(super) fn log_out(&mut self) -> Response {
        self.visit = Visit::anonymous();
        see_other("/")
    }

    pub(super) fn account(&self, account: &str) -> Result<Response> {
        let Some(joined) = self.context.database.joined(account)? else {
            return Ok(self.not_found());
        };
        let inputs = input("Caption", "text", "caption") + &input("Picture", "file", "picture");
        let content = format!(
            "<p>Member since {joined}.</p>\n<p><a href=\"/lists\">Reading lists</a></p>\n\
             <h2>Show us your shelf</h2>\n{}",
            self.form("/uploads", &inputs, "Upload"),
        );
        Ok(self.page(&format!("Hello, {account}"), &content))
    }

    pub(super) fn add_upload(&self, account: &str) -> Result<Response> {
        let upload = Upload {
            caption: self.context.request.field("caption").to_owned(),
            content: self.context.request.file("picture").to_owned(),
        };
        let id = random_uuid();
        self.context.database.add_upload(&id, account, &upload)?;
        Ok(see_other(&format!("/uploads/{id}")))
    }

    pub(super) fn upload(&self, id: &str) -> Result<Response> {
        let Some(upload) = self.context.database.upload(id)? else {
            return Ok(self.not_found());
        };
        let bytes = upload.content.len();
        let content = format!(r#"<p><a href="/uploads/{id}/file">Download</a> {bytes} bytes</p>"#);
        Ok(self.page(&upload.caption, &content))
    }

    pub(super) fn uploaded_file(&self, id: &str) -> Result<Response> {
        let upload = self.context.database.upload(id)?;
        Ok(upload.map_or_else(|| self.not_found(), |found| found.content.into_response()))
    }
}
