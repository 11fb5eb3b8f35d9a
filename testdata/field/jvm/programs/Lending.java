package net.bookworm;

import com.google.gson.Gson;
import com.zaxxer.hikari.HikariDataSource;
import freemarker.template.Configuration;
import freemarker.template.Template;
import freemarker.template.TemplateException;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.net.URL;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

/** A lending desk on Jetty, HikariCP, H2, Gson and FreeMarker. usage: Lending FAULT PORT SECONDS */
public final class Lending extends AbstractHandler {
    private static final int MEMBERS = 100;
    private static final String PAGE = "<h1>Member ${member}</h1><#if loans?size gt 20><p>At the limit</p></#if>"
        + "<ul><#list loans as l><li class='${l?item_parity}'>${l.title} is due ${l.due}"
        + "<#if l.holds gt 0> <b>wanted</b><#else> renewable</#if></li></#list></ul><script>${json}</script>";

    /** One book on loan. */
    public static final class Loan {
        private int id;
        private String title;
        private String due;
        private int holds;

        public String getTitle() { return title; }
        public String getDue() { return due; }
        public int getHolds() { return holds; }
    }

    private final String fault;
    private final URL partner;
    private final HikariDataSource pool = new HikariDataSource();
    private final Gson gson = new Gson();
    private final Configuration templates = new Configuration(Configuration.VERSION_2_3_23);
    private final Template page = new Template("page", PAGE, templates);

    private Lending(String fault, int port) throws IOException, SQLException {
        this.fault = fault;
        partner = new URL("http://127.0.0.1:" + (port + 1) + "/");
        pool.setJdbcUrl("jdbc:h2:mem:lending");
        pool.setMaximumPoolSize(2);
        try (Connection c = pool.getConnection(); Statement s = c.createStatement()) {
            s.execute("CREATE TABLE loans AS SELECT x id, MOD(x, " + MEMBERS + ") member, 'Volume ' || x title FROM SYSTEM_RANGE(1, 1200)");
            s.execute("CREATE TABLE holds AS SELECT x id, MOD(x * 7, 1200) loan FROM SYSTEM_RANGE(1, 9000)");
            s.execute("CREATE INDEX ON loans (member); CREATE INDEX ON holds (loan)");
        }
    }

    private List<Loan> findLoans(int member) throws SQLException, InterruptedException {
        List<Loan> loans = new ArrayList<>();
        try (Connection c = pool.getConnection(); PreparedStatement s = c.prepareStatement("SELECT id, title FROM loans WHERE member = ?")) {
            s.setInt(1, member);
            ResultSet rows = s.executeQuery();
            while (rows.next()) {
                Loan loan = new Loan();
                loan.id = rows.getInt(1);
                loan.title = rows.getString(2);
                loans.add(loan);
            }
            if (fault.equals("pool")) {
                Thread.sleep(15); // stands in for a remote call made while holding the connection
            }
        }
        return loans;
    }

    private void countHolds(List<Loan> loans) throws SQLException {
        try (Connection c = pool.getConnection(); PreparedStatement s = c.prepareStatement("SELECT COUNT(*) FROM holds WHERE loan = ?")) {
            for (Loan loan : loans) {
                s.setInt(1, loan.id);
                ResultSet rows = s.executeQuery();
                rows.next();
                loan.holds = rows.getInt(1);
            }
        }
    }

    private void setDueDates(List<Loan> loans) {
        for (Loan loan : loans) {
            loan.due = LocalDate.parse("2025-03-01").plusDays(loan.id % 28).toString();
        }
    }

    private void tellPartner() throws IOException {
        try (var answer = partner.openStream()) {
            answer.readAllBytes();
        }
    }

    private String toJson(List<Loan> loans) {
        return (fault.equals("mapper") ? new Gson() : gson).toJson(loans.subList(0, 3));
    }

    private String renderPage(Map<String, Object> view) throws IOException, TemplateException {
        StringWriter out = new StringWriter();
        (fault.equals("template") ? new Template("page", PAGE, templates) : page).process(view, out);
        return out.toString();
    }

    @Override
    public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
        try {
            int member = Integer.parseInt(request.getParameter("member")) % MEMBERS;
            List<Loan> loans = findLoans(member);
            if (fault.equals("holds")) {
                countHolds(loans);
            }
            if (fault.equals("partner")) {
                tellPartner();
            }
            setDueDates(loans);
            response.setContentType("text/html");
            response.getWriter().write(renderPage(Map.of("member", member, "loans", loans, "json", toJson(loans))));
            base.setHandled(true);
        } catch (SQLException | TemplateException | InterruptedException e) {
            throw new ServletException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(args[1]);
        Server server = new Server(new InetSocketAddress("127.0.0.1", port));
        server.setHandler(new Lending(args[0], port));
        server.start();
        Thread.sleep(Long.parseLong(args[2]) * 1000);
        System.exit(0);
    }
}
