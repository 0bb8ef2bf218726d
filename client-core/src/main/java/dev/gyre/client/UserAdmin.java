package dev.gyre.client;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.FetchUser;
import dev.gyre.protocol.message.ListUsers;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.protocol.message.UserInfo;
import dev.gyre.protocol.security.ScramVerifier;
import dev.gyre.protocol.security.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Manages users, their rights and their quotas. It comes from {@link Admin#users}, shares that
 * admin's connections and timeout, and is as thread-safe. A change takes the admin right to the
 * cluster.
 *
 * <p>A change returns once every running broker has put it in force, on open connections too. Its
 * result is the brokers that did not say so within seconds, and is empty in a healthy cluster. The
 * change is stored either way, and holds on those as soon as they hear from ZooKeeper.
 */
public final class UserAdmin {
  private final ClusterLink link;
  private final Duration timeout;

  UserAdmin(ClusterLink link, Duration timeout) {
    this.link = link;
    this.timeout = timeout;
  }

  /** Makes a user with no rights. Only a verifier is sent, and never the password. */
  public List<Integer> create(String user, String password) {
    return change(new UserChange.SetLogin(user, verifierOf(password), true));
  }

  /** Makes a user with no rights, who logs in only by a certificate with its name. */
  public List<Integer> createWithoutPassword(String user) {
    return change(new UserChange.SetLogin(user, "", true));
  }

  /** Gives a user another password, and closes its connections. */
  public List<Integer> setPassword(String user, String password) {
    return change(new UserChange.SetLogin(user, verifierOf(password), false));
  }

  /** Leaves a user only the login by certificate, and closes its connections. */
  public List<Integer> removePassword(String user) {
    return change(new UserChange.SetLogin(user, "", false));
  }

  /** Deletes a user with its rights, and closes its connections. */
  public List<Integer> delete(String user) {
    return change(new UserChange.Delete(user));
  }

  /** Grants the rights that the user does not have yet. The topics and groups need not exist. */
  public List<Integer> grant(String user, Resource resource, Right... rights) {
    return grant(user, resource.acls(rights));
  }

  /** Grants all of them, or none. */
  public List<Integer> grant(String user, List<Acl> acls) {
    return change(new UserChange.SetAcls(user, List.copyOf(acls), true));
  }

  /**
   * Takes rights back, and stops what depends on them. Each has to be named as it was granted, or
   * nothing is revoked.
   */
  public List<Integer> revoke(String user, Resource resource, Right... rights) {
    return revoke(user, resource.acls(rights));
  }

  /** Revokes all of them, or none. */
  public List<Integer> revoke(String user, List<Acl> acls) {
    return change(new UserChange.SetAcls(user, List.copyOf(acls), false));
  }

  /**
   * Limits the bytes a second that the user's connections together may send to each broker, and get
   * from it. A rate of 0 stays as it is, and {@link UserInfo#UNLIMITED} lifts the limit.
   */
  public List<Integer> setQuotas(String user, long produceRate, long consumeRate) {
    return change(new UserChange.SetQuotas(user, produceRate, consumeRate));
  }

  /** Any user may describe itself. */
  public UserInfo describe(String user) {
    return ask(new FetchUser(user));
  }

  /** By name: all users for an administrator of the cluster, and else just the caller. */
  public List<UserInfo> list() {
    var users = new ArrayList<UserInfo>();
    List<UserInfo> page = ask(new ListUsers("")).users();
    while (!page.isEmpty()) {
      users.addAll(page);
      page = ask(new ListUsers(page.get(page.size() - 1).name())).users();
    }
    return List.copyOf(users);
  }

  private static String verifierOf(String password) {
    return ScramVerifier.of(Secret.of(password, "the password")).encode();
  }

  private List<Integer> change(UserChange change) {
    return Admin.change(() -> ask(change)).unconfirmed();
  }

  private <R extends Control> R ask(Request<R> request) {
    return link.retry(Deadline.after(timeout), () -> link.askAny(request));
  }
}
